select
    assignments.store_code,
    staff.name as manager,
    assignments.valid_from,
    assignments.valid_to
from {{ ref('stg_shop__store_managers') }} as assignments
join {{ ref('stg_shop__staff') }} as staff on staff.staff_id = assignments.staff_id
