-- Parcels delivered and billed.
select
    carrier,
    region,
    sum(parcels) as parcels,
    sum(late_parcels) as late_parcels,
    sum(weight_kg) as weight_kg,
    sum(charges) as charges
from marts.carriers_daily
where day between :'first' and :'last'
group by rollup ((carrier, region))
order by carrier, region;
