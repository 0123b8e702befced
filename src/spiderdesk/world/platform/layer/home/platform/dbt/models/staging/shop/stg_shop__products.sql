select
    sku,
    name as product,
    category,
    supplier_code,
    barcode,
    case_size,
    weight_g,
    list_price,
    unit_cost
from {{ source('shop', 'products') }}
