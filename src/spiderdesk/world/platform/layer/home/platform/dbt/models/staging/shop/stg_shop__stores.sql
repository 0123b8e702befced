select store_code, name as store, region, time_zone
from {{ source('shop', 'stores') }}
