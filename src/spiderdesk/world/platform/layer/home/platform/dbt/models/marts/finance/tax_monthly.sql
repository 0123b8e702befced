with entries as (
    select day, region, tax as collected, 0 as refunded from {{ ref('sales_daily') }}
    union all
    select day, region, 0, tax from {{ ref('refunds_daily') }}
)

select
    {{ month_of('day') }} as month,
    region,
    sum(collected) as collected,
    sum(refunded) as refunded,
    sum(collected - refunded) as owed
from entries
group by 1, 2
