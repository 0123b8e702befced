-- The payment provider's payouts, by the day of the takings.
select
    day,
    sum(paid_out) as paid_out,
    sum(expected) as expected,
    sum(difference) as difference
from marts.payout_reconciliation
where day between :'first' and :'last'
group by rollup ((day))
order by day;
