select currency, rate_date, rate
from {{ source('feeds', 'rates') }}
