-- Refunds by reason, before tax.
select
    reason,
    channel,
    sum(refunds) as refunds,
    sum(amount) as amount
from marts.refunds_daily
where day between :'first' and :'last'
group by rollup ((reason, channel))
order by reason, channel;
