{% macro ratio(part, whole, places=4) -%}
    round(({{ part }})::numeric / nullif({{ whole }}, 0), {{ places }})
{%- endmacro %}

{# A period includes its first day and not its last. An open one has no last. #}
{% macro in_effect(day, valid_from, valid_to) -%}
    {{ day }} >= {{ valid_from }} and {{ day }} < coalesce({{ valid_to }}, 'infinity')
{%- endmacro %}
