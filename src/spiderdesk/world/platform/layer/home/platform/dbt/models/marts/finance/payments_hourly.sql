with hours as (
    select day, date_trunc('hour', paid_at) as hour_utc, count(*) as payments, sum(amount) as amount
    from {{ ref('fct_payments') }}
    group by 1, 2
)

select day, hour_utc, {{ office_time('hour_utc') }} as office_hour, payments, amount
from hours
