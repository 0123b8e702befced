-- The online orders that count as sales.
select
    orders.order_id,
    orders.order_key,
    orders.customer_id,
    orders.channel,
    orders.region,
    orders.promo_code,
    orders.shipping,
    orders.placed_at,
    orders.day
from {{ ref('stg_shop__orders') }} as orders
join {{ ref('stg_shop__customers') }} as customers on customers.customer_id = orders.customer_id
where orders.status <> 'cancelled'
    and not customers.is_test
