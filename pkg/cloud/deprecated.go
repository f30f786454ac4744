package cloud

import "context"

// Census is the former name of Inventory.
//
// Deprecated: use Inventory.
type Census = Inventory

// Census is the former name of Inventory.
//
// Deprecated: use Clients.Inventory.
func (c *Clients) Census(ctx context.Context) (*Inventory, error) { return c.Inventory(ctx) }
