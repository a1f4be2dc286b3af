-- Reconcile two files by id. Rows are tagged 1 (collected) or 2 (total).

-- Rows pass through unchanged, so each is read as one column; that is faster
-- than splitting and rejoining five.
CREATE TEMP MACRO lines(path, id_column) AS TABLE
SELECT split_part(line, chr(9), id_column) AS id, line
FROM read_csv(path, delim = '\x01', header = false, quote = '', escape = '', auto_detect = false,
              columns = {line: 'VARCHAR'});

CREATE TEMP TABLE c AS FROM lines(getenv('INPUT') || '/collected.tsv', 2);
CREATE TEMP TABLE t AS FROM lines(getenv('INPUT') || '/total.tsv', 3) SEMI JOIN c USING (id);

COPY (SELECT 1, line FROM c ANTI JOIN t USING (id) ORDER BY id)
TO 'MissingEvidence.tsv' (DELIMITER '\t', HEADER false, QUOTE '');

COPY (
    SELECT tag, line
    FROM (
        SELECT id, 1 AS tag, line FROM c SEMI JOIN t USING (id)
        UNION ALL
        SELECT id, 2, line FROM t
    )
    ORDER BY id
) TO 'NotMissingEvidence.tsv' (DELIMITER '\t', HEADER false, QUOTE '');
