// Package compact shrinks what is kept for long and never changed. A fleet's objects repeat the same labels, tags,
// conditions and settings, and each decoded object has its own copy of them all.
package compact

import (
	"hash/maphash"
	"reflect"
	"sync"
	"time"
)

const (
	// slots and largestShared bound what this package keeps alive.
	slots         = 4096
	largestShared = 2048
)

// recent has the last value that was seen with each hash. One that is common soon wins its slot back, so nothing has to be counted.
var recent struct {
	sync.Mutex
	texts  [slots]string
	values [slots]reflect.Value
}

var seed = maphash.MakeSeed()

// Of returns an equal value whose slices have no spare room, and which shares its parts with equal ones that were seen
// lately. So nobody may change what the result's fields or elements refer to. The argument stays as it is, and must have no cycle.
func Of[T any](value T) T {
	original := reflect.ValueOf(value)
	if !original.IsValid() {
		return value
	}
	copied := reflect.New(original.Type()).Elem()
	copied.Set(original)
	if copied.Kind() == reflect.Pointer && !copied.IsNil() { // an object stays one of its own
		own, _ := copyPointer(copied)
		copied.Set(own)
	} else {
		share(copied)
	}
	result, _ := reflect.TypeAssert[T](copied)
	return result
}

// digest has a value's hash, and about how many bytes it refers to.
type digest struct {
	hash uint64
	size int
}

func (d *digest) add(part digest) {
	d.hash, d.size = (d.hash+part.hash)*0x9e3779b97f4a7c15>>1+1, d.size+part.size
}

// opaque keeps a value that cannot be looked into, and whatever contains it, from being shared.
var opaque = digest{size: largestShared + 1}

// share replaces what v refers to. It writes to v itself, and through none of its pointers.
func share(v reflect.Value) (d digest) {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return shareText(v)
	case kind == reflect.Struct:
		return shareFields(v)
	case kind == reflect.Bool && v.Bool():
		return digest{hash: 1}
	case v.CanInt():
		return digest{hash: uint64(v.Int())}
	case v.IsZero():
		return d
	case kind == reflect.Pointer:
		var copied reflect.Value
		copied, d = copyPointer(v)
		v.Set(known(copied, d))
	case kind == reflect.Slice:
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(copied, v) {
			d.add(share(copied.Index(i)))
		}
		d.size += v.Len() * int(v.Type().Elem().Size())
		v.Set(known(copied, d))
	case kind == reflect.Map:
		return shareMap(v)
	default:
		return opaque
	}
	return d
}

func copyPointer(v reflect.Value) (reflect.Value, digest) {
	copied := reflect.New(v.Type().Elem())
	copied.Elem().Set(v.Elem())
	d := share(copied.Elem())
	d.size += int(v.Type().Elem().Size())
	return copied, d
}

func shareText(v reflect.Value) digest {
	text := v.String()
	if text == "" {
		return digest{}
	}
	d := digest{maphash.String(seed, text), len(text)}
	if d.size <= largestShared {
		recent.Lock()
		defer recent.Unlock()
		if slot := &recent.texts[d.hash%slots]; *slot == text {
			v.SetString(*slot)
		} else {
			*slot = text
		}
	}
	return d
}

func shareFields(v reflect.Value) (d digest) {
	if v.Type() == reflect.TypeFor[time.Time]() {
		at, _ := reflect.TypeAssert[time.Time](v)
		return digest{hash: uint64(at.Unix())}
	}
	for i := range v.NumField() {
		if field := v.Field(i); field.CanSet() {
			d.add(share(field))
		} else if !field.IsZero() {
			d.add(opaque)
		}
	}
	return d
}

func shareMap(v reflect.Value) (d digest) {
	copied := reflect.MakeMapWithSize(v.Type(), v.Len())
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for entries := v.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		value.SetIterValue(entries)
		var entry digest
		entry.add(share(key))
		entry.add(share(value))
		copied.SetMapIndex(key, value)
		d.hash, d.size = d.hash+entry.hash, d.size+entry.size+int(key.Type().Size()+value.Type().Size()) // in any order
	}
	v.Set(known(copied, d))
	return d
}

// known returns an equal value that was seen lately, or else v.
func known(v reflect.Value, d digest) reflect.Value {
	if d.size > largestShared {
		return v
	}
	recent.Lock()
	defer recent.Unlock()
	slot := &recent.values[(maphash.Comparable(seed, v.Type())^maphash.Comparable(seed, d.hash))%slots]
	if !slot.IsValid() || slot.Type() != v.Type() || !reflect.DeepEqual(slot.Interface(), v.Interface()) {
		*slot = v
	}
	return *slot
}
