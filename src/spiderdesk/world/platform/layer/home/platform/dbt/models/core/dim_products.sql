select
    products.sku,
    products.product,
    products.category,
    products.supplier_code,
    suppliers.supplier,
    products.case_size,
    products.list_price,
    products.unit_cost
from {{ ref('stg_shop__products') }} as products
join {{ ref('stg_shop__suppliers') }} as suppliers on suppliers.supplier_code = products.supplier_code
