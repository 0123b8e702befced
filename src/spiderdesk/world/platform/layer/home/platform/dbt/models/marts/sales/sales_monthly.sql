select
    {{ month_of('day') }} as month,
    channel,
    sum(orders) as orders,
    sum(net_sales) as net_sales,
    {{ ratio('sum(net_sales)', 'sum(orders)', 2) }} as average_order,
    {{ ratio('sum(discounts)', 'sum(gross_sales)') }} as discount_rate
from {{ ref('sales_daily') }}
group by 1, 2
