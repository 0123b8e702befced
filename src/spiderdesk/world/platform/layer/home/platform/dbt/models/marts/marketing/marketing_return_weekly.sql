with spent as (
    select {{ week_of('day') }} as week, sum(spend) as spend from {{ ref('campaigns_daily') }} group by 1
),

won as (
    select {{ week_of('day') }} as week, sum(new_customers) as new_customers from {{ ref('new_customers_daily') }} group by 1
)

select
    spent.week,
    spent.spend,
    won.new_customers,
    {{ ratio('spent.spend', 'won.new_customers', 2) }} as cost_per_new_customer
from spent
left join won on won.week = spent.week
