-- What each campaign has cost.
select
    platform,
    campaign,
    sum(spend) as spend,
    sum(clicks) as clicks
from marts.campaigns_daily
where day between :'first' and :'last'
group by rollup ((platform, campaign))
order by platform, campaign;
