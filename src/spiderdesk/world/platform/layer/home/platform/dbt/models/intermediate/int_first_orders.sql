select customer_id, min(day) as first_day
from {{ ref('fct_orders') }}
where customer_id is not null
group by customer_id
