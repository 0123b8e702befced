{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

with baskets as (
    select
        order_key,
        day,
        channel,
        store_code,
        region,
        promo_code,
        sum(quantity) as units,
        sum(gross) as gross,
        sum(discount) as discount,
        sum(net) as net,
        sum(tax) as tax
    from {{ ref('fct_sales_lines') }}
    where {{ recent('day') }}
    group by order_key, day, channel, store_code, region, promo_code
)

select
    baskets.*,
    online.order_id,
    online.customer_id,
    online.placed_at,
    coalesce(online.shipping, 0) as shipping,
    baskets.net + baskets.tax + coalesce(online.shipping, 0) as total
from baskets
left join {{ ref('int_online_orders') }} as online on online.order_key = baskets.order_key
