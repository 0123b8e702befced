-- A rate holds until the bank publishes the next.
with periods as (
    select
        currency,
        rate,
        rate_date as valid_from,
        lead(rate_date) over (partition by currency order by rate_date) as valid_to
    from {{ ref('stg_feeds__rates') }}
)

select currency, day::date as day, rate
from periods
cross join generate_series(valid_from::timestamp, coalesce(valid_to - 1, valid_from + 3), interval '1 day') as day
