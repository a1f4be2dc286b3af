package bind

import (
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/query/syntax"
)

// Operands returns what an aggregate call needs of each row: its arguments, then any ORDER BY and SEPARATOR.
func Operands(n *syntax.Node) []*syntax.Node {
	operands := n.Args[:len(n.Args):len(n.Args)]
	for _, key := range n.OrderBy {
		operands = append(operands, key.Expr)
	}
	if n.Separator != nil {
		operands = append(operands, n.Separator)
	}
	return operands
}

// Call returns an aggregate call, given the values of its Operands.
func (b *Binder) Call(n *syntax.Node, values []*expr.Expr) (plan.Call, error) {
	args, m := values[:len(n.Args)], plan.Modifiers{Distinct: n.Distinct}
	for i, key := range n.OrderBy {
		position, err := positionOf(key.Expr, len(args))
		if err != nil {
			return plan.Call{}, err
		} else if position < 0 {
			position = len(args) + i
		}
		m.OrderBy = append(m.OrderBy, plan.OrderKey{Value: values[position], Descending: key.Descending})
	}
	if n.Separator != nil {
		m.Separator = values[len(values)-1]
	}
	return b.Job.NewCall(n.Text, m, args...)
}

// callKey is equal for calls that give the same, however their operands are written.
func callKey(n *syntax.Node, values []*expr.Expr) string {
	key := fmt.Sprint(n.Text, n.Distinct, len(n.Args))
	for _, order := range n.OrderBy {
		key += fmt.Sprint(order.Descending)
	}
	return key + keyOfAll(values)
}

func keyOfAll(values []*expr.Expr) string {
	keys := make([]string, len(values))
	for i, value := range values {
		keys[i] = value.Key()
	}
	return fmt.Sprintf("%q", keys)
}
