select firsts.first_day as day, customers.region, count(*) as new_customers
from {{ ref('int_first_orders') }} as firsts
join {{ ref('dim_customers') }} as customers on customers.customer_id = firsts.customer_id
group by 1, 2
