select day, method, channel, count(*) as payments, sum(amount) as amount, sum(fee) as fees
from {{ ref('fct_payments') }}
group by day, method, channel
