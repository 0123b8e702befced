select
    {{ month_of('day') }} as month,
    carrier,
    sum(parcels) as parcels,
    sum(charges) as charges,
    {{ ratio('sum(late_parcels)', 'sum(parcels)') }} as late_rate,
    {{ ratio('sum(charges)', 'sum(parcels)', 2) }} as charge_per_parcel
from {{ ref('carriers_daily') }}
group by 1, 2
