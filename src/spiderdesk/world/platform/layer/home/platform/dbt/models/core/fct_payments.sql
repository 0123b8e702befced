{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

select
    payments.payment_id,
    payments.order_id,
    payments.day,
    payments.paid_at,
    orders.channel,
    orders.region,
    payments.method,
    payments.amount,
    payments.fee
from {{ ref('stg_shop__payments') }} as payments
join {{ ref('stg_shop__orders') }} as orders on orders.order_id = payments.order_id
where {{ recent('payments.day') }}
