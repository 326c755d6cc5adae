contentType: sql_chart
name: Notes
slug: notes
sql: select note from analytics.orders where cost > 0;
