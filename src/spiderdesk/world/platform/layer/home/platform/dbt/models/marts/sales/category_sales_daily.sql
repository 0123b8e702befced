select
    day,
    category,
    channel,
    sum(quantity) as units,
    sum(net) as net_sales,
    sum(cost) as cost,
    sum(net) - sum(cost) as margin
from {{ ref('fct_sales_lines') }}
group by day, category, channel
