select order_id, date as ordered_on, region, status, amount
from {{ ref('orders') }}
