select
    tracking_no,
    carrier,
    order_id,
    shipped_on,
    delivered_on as day,
    delivered_on - shipped_on as transit_days,
    weight_kg,
    charge
from {{ source('feeds', 'parcels') }}
