-- Orders and items per customer and year, from CSV in which every field is quoted.

COPY (
    SELECT customer, year(placed), count(*), sum(quantity)::BIGINT
    FROM read_csv(getenv('INPUT') || '/*', delim = ',', header = false, quote = '"', escape = '"', auto_detect = false,
                  columns = {id: 'BIGINT', customer: 'VARCHAR', placed: 'TIMESTAMP', quantity: 'INTEGER', note: 'VARCHAR'})
    GROUP BY ALL ORDER BY 1, 2
) TO 'quoted.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
