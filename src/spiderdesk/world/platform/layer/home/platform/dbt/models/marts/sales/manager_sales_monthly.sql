select
    {{ month_of('day') }} as month,
    store_code,
    manager,
    count(*) as trading_days,
    sum(net_sales) as net_sales
from {{ ref('store_sales_daily') }}
group by 1, 2, 3
