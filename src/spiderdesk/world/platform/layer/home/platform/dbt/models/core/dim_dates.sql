select
    day::date as day,
    {{ week_of('day') }} as week,
    {{ month_of('day') }} as month,
    to_char(day, 'IYYY-"W"IW') as week_name,
    to_char(day, 'Dy') as weekday,
    extract(isodow from day) > 5 as is_weekend
from generate_series(timestamp '{{ var("first_day") }}', timestamp '2026-12-31', interval '1 day') as day
