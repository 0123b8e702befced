select day
from {{ ref('sales_daily') }}
group by day
having day > (select max(day) - 14 from {{ ref('sales_daily') }})
    and sum(net_sales) <> (select sum(net) from {{ ref('fct_sales_lines') }} as lines where lines.day = sales_daily.day)
