select
    orders.day,
    orders.promo_code,
    promotions.percent,
    count(*) as orders,
    sum(orders.discount) as discounts,
    sum(orders.net) as net_sales
from {{ ref('fct_orders') }} as orders
join {{ ref('stg_shop__promotions') }} as promotions on promotions.promo_code = orders.promo_code
group by 1, 2, 3
