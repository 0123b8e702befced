with sold as (
    select {{ month_of('day') }} as month, sku, sum(quantity) as units, sum(net) as net_sales, sum(cost) as cost
    from {{ ref('fct_sales_lines') }}
    group by 1, 2
)

select
    sold.month,
    sold.sku,
    products.product,
    products.category,
    products.supplier_code,
    sold.units,
    sold.net_sales,
    sold.net_sales - sold.cost as margin
from sold
join {{ ref('dim_products') }} as products on products.sku = sold.sku
