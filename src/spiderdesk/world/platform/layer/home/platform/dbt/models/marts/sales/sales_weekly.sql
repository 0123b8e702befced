select
    dates.week,
    dates.week_name,
    sales.channel,
    sum(sales.orders) as orders,
    sum(sales.net_sales) as net_sales
from {{ ref('sales_daily') }} as sales
join {{ ref('dim_dates') }} as dates on dates.day = sales.day
group by dates.week, dates.week_name, sales.channel
