-- Online payments that were captured.
select
    method,
    channel,
    sum(payments) as payments,
    sum(amount) as amount,
    sum(fees) as fees
from marts.payments_daily
where day between :'first' and :'last'
group by rollup ((method, channel))
order by method, channel;
