select staff_id, name, email, title, department, store_code, hired_on, left_on
from {{ source('shop', 'staff') }}
