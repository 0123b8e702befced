awk -F, 'NR == 1 || $2 >= 100' in/orders.csv > large.csv
