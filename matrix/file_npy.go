package matrix

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// A .npy header is a Python dictionary with these three entries.
var (
	npyDescr   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>])f([248])['"]|['"\[])`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,]*)\)`)

	npyTypes  = map[string]safetensors.DType{"2": safetensors.F16, "4": safetensors.F32, "8": safetensors.F64}
	npyOrders = map[string]binary.ByteOrder{"<": binary.LittleEndian, ">": binary.BigEndian}
)

func indexNPY(file *os.File, content []byte) (map[string]Stored, error) {
	header, data, err := splitNPY(content)
	if err != nil {
		return nil, err
	}
	descr, fortran, tuple := npyDescr.FindStringSubmatch(header), npyFortran.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if descr == nil || fortran == nil || tuple == nil {
		return nil, errors.New("its header lacks descr, fortran_order or shape")
	}
	var shape []uint64
	for field := range strings.FieldsSeq(strings.ReplaceAll(tuple[1], ",", " ")) {
		side, err := strconv.ParseUint(field, 10, 31)
		if err != nil {
			return nil, errors.New("its shape is too large")
		}
		shape = append(shape, side)
	}
	dtype, isFloat := npyTypes[descr[2]]
	rows, cols, isMatrix := sides(shape)
	if !isFloat || !isMatrix {
		return nil, nil
	}
	if size := int(dtype.Size()); len(data)%size != 0 || len(data)/size != rows*cols {
		return nil, fmt.Errorf("%d bytes are not %d × %d numbers of %d bytes", len(data), rows, cols, size)
	}
	return map[string]Stored{"": {
		Rows: rows, Cols: cols,
		file: file, offset: int64(len(content) - len(data)),
		dtype: dtype, order: npyOrders[descr[1]], columnMajor: fortran[1] == "True" && rows > 1,
	}}, nil
}

// splitNPY takes a file apart. After the magic string come the format's major
// and minor version and the header's size: two bytes in version 1, then four.
func splitNPY(content []byte) (header string, data []byte, err error) {
	rest, ok := bytes.CutPrefix(content, []byte("\x93NUMPY"))
	if !ok || len(rest) < 6 {
		return "", nil, errors.New("it does not start as one")
	}
	var size uint32
	switch version := rest[0]; version {
	case 1:
		size, rest = uint32(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		size, rest = binary.LittleEndian.Uint32(rest[2:]), rest[6:]
	default:
		return "", nil, fmt.Errorf("version %d is unknown", version)
	}
	if uint64(size) > uint64(len(rest)) {
		return "", nil, errors.New("its header is cut short")
	}
	return string(rest[:size]), rest[size:], nil
}
