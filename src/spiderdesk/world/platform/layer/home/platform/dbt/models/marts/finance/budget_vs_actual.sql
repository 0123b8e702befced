select
    budget.month,
    budget.channel,
    budget.amount as budget,
    coalesce(sales.net_sales, 0) as actual,
    coalesce(sales.net_sales, 0) - budget.amount as variance
from {{ ref('budget') }} as budget
left join {{ ref('sales_monthly') }} as sales on sales.month = budget.month and sales.channel = budget.channel
