select
    sku,
    unit_cost,
    {{ business_day('dbt_valid_from') }} as valid_from,
    {{ business_day('dbt_valid_to') }} as valid_to
from {{ ref('snap_products') }}
