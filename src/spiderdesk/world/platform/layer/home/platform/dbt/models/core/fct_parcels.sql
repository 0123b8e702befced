{{ config(
    materialized='incremental',
    incremental_strategy='delete+insert',
    unique_key='day',
    indexes=[{'columns': ['day']}]
) }}

select
    parcels.tracking_no,
    parcels.carrier,
    parcels.order_id,
    orders.region,
    parcels.shipped_on,
    parcels.day,
    parcels.transit_days,
    parcels.transit_days > terms.promised_days as is_late,
    parcels.weight_kg,
    parcels.charge
from {{ ref('stg_feeds__parcels') }} as parcels
join {{ ref('carrier_terms') }} as terms on terms.carrier = parcels.carrier
left join {{ ref('stg_shop__orders') }} as orders on orders.order_id = parcels.order_id
where {{ recent('parcels.day') }}
