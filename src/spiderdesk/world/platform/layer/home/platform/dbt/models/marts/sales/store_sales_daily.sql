with takings as (
    select day, store_code, count(*) as receipts, sum(units) as units, sum(net) as net_sales, sum(tax) as tax
    from {{ ref('fct_orders') }}
    where channel = 'store'
    group by day, store_code
)

select
    takings.day,
    takings.store_code,
    stores.store,
    stores.region,
    managers.manager,
    takings.receipts,
    takings.units,
    takings.net_sales,
    takings.tax
from takings
join {{ ref('dim_stores') }} as stores on stores.store_code = takings.store_code
left join {{ ref('int_store_managers') }} as managers
    on managers.store_code = takings.store_code
    and {{ in_effect('takings.day', 'managers.valid_from', 'managers.valid_to') }}
