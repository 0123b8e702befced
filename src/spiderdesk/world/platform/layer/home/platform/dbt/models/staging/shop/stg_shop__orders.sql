select
    order_id,
    'W-' || order_id as order_key,
    customer_id,
    channel,
    region,
    status,
    promo_code,
    shipping,
    created_at as placed_at,
    {{ business_day('created_at') }} as day
from {{ source('shop', 'orders') }}
where deleted_at is null
