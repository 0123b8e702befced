select day, platform, campaign, spend, clicks, {{ ratio('spend', 'clicks') }} as cost_per_click
from {{ ref('stg_feeds__ad_spend') }}
