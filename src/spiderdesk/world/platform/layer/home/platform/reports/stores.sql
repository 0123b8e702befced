-- Each store's takings, by its manager.
select
    store_code,
    store,
    manager,
    sum(receipts) as receipts,
    sum(units) as units,
    sum(net_sales) as net_sales,
    sum(tax) as tax
from marts.store_sales_daily
where day between :'first' and :'last'
group by rollup ((store_code, store, manager))
order by store_code, store, manager;
