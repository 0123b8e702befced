select
    day,
    carrier,
    region,
    count(*) as parcels,
    count(*) filter (where is_late) as late_parcels,
    sum(weight_kg) as weight_kg,
    sum(charge) as charges
from {{ ref('fct_parcels') }}
group by day, carrier, region
