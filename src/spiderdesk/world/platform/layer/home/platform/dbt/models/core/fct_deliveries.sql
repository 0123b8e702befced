{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

select
    deliveries.supplier_code,
    deliveries.delivery_no,
    deliveries.day,
    deliveries.sku,
    products.category,
    deliveries.units,
    deliveries.currency,
    deliveries.amount,
    case
        when deliveries.currency = 'USD' then deliveries.amount
        else round(deliveries.amount * rates.rate, 2)
    end as value_usd
from {{ ref('stg_feeds__deliveries') }} as deliveries
join {{ ref('dim_products') }} as products on products.sku = deliveries.sku
left join {{ ref('int_daily_rates') }} as rates on rates.currency = deliveries.currency and rates.day = deliveries.day
where {{ recent('deliveries.day') }}
