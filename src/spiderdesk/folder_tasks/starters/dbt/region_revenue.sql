select region, sum(amount) as revenue
from {{ ref('stg_orders') }}
where status != 'cancelled'
group by region
