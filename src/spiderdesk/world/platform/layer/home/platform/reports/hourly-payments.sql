-- Payments through the day, in head office time.
select
    hour_utc,
    office_hour,
    sum(payments) as payments,
    sum(amount) as amount
from marts.payments_hourly
where day between :'first' and :'last'
group by rollup ((hour_utc, office_hour))
order by hour_utc, office_hour;
