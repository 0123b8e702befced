select report_date as day, platform, campaign, spend, clicks
from {{ source('feeds', 'ad_spend') }}
