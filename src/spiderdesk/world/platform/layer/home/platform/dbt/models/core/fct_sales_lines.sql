{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

with lines as (
    select * from {{ ref('int_online_lines') }}
    union all
    select * from {{ ref('int_store_lines') }}
)

select
    lines.order_key,
    lines.line_no,
    lines.day,
    lines.channel,
    lines.store_code,
    lines.region,
    lines.promo_code,
    lines.sku,
    products.category,
    lines.quantity,
    lines.gross,
    lines.discount,
    lines.gross - lines.discount as net,
    lines.tax,
    lines.quantity * costs.unit_cost as cost
from lines
join {{ ref('dim_products') }} as products on products.sku = lines.sku
left join {{ ref('int_product_costs') }} as costs
    on costs.sku = lines.sku and {{ in_effect('lines.day', 'costs.valid_from', 'costs.valid_to') }}
where {{ recent('lines.day') }}
