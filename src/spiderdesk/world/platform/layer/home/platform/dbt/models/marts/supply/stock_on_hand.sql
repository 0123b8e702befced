with received as (
    select sku, sum(units) as units from {{ ref('fct_deliveries') }} group by sku
),

sold as (
    select sku, sum(units) as units from {{ ref('product_sales_monthly') }} group by sku
)

select
    products.sku,
    products.product,
    products.category,
    products.supplier_code,
    coalesce(received.units, 0) - coalesce(sold.units, 0) as units,
    (coalesce(received.units, 0) - coalesce(sold.units, 0)) * products.unit_cost as value
from {{ ref('dim_products') }} as products
left join received on received.sku = products.sku
left join sold on sold.sku = products.sku
