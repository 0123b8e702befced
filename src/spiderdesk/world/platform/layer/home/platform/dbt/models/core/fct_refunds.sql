{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

select
    refunds.refund_id,
    refunds.order_id,
    refunds.day,
    refunds.refunded_at,
    orders.day as ordered_on,
    orders.channel,
    orders.region,
    lines.sku,
    products.category,
    refunds.reason,
    refunds.quantity,
    refunds.amount,
    refunds.tax
from {{ ref('stg_shop__refunds') }} as refunds
join {{ ref('stg_shop__orders') }} as orders on orders.order_id = refunds.order_id
join {{ ref('stg_shop__order_lines') }} as lines on lines.line_id = refunds.line_id
join {{ ref('dim_products') }} as products on products.sku = lines.sku
where {{ recent('refunds.day') }}
