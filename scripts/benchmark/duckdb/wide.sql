-- A roll-up on four columns out of 30.

COPY (
    SELECT c7, year(c15), sum(c22)::BIGINT, max(c30)
    FROM read_csv(getenv('INPUT') || '/*', delim = '\t', header = false, quote = '', escape = '', auto_detect = false,
                  columns = {c1: 'VARCHAR', c2: 'INTEGER', c3: 'VARCHAR', c4: 'INTEGER', c5: 'VARCHAR',
                             c6: 'INTEGER', c7: 'VARCHAR', c8: 'INTEGER', c9: 'VARCHAR', c10: 'INTEGER',
                             c11: 'VARCHAR', c12: 'INTEGER', c13: 'VARCHAR', c14: 'INTEGER', c15: 'TIMESTAMP',
                             c16: 'INTEGER', c17: 'VARCHAR', c18: 'INTEGER', c19: 'VARCHAR', c20: 'INTEGER',
                             c21: 'VARCHAR', c22: 'INTEGER', c23: 'VARCHAR', c24: 'INTEGER', c25: 'VARCHAR',
                             c26: 'INTEGER', c27: 'VARCHAR', c28: 'INTEGER', c29: 'VARCHAR', c30: 'INTEGER'})
    GROUP BY ALL ORDER BY 1, 2
) TO 'wide.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
