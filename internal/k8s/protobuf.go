package k8s

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	protobufType = runtime.ContentTypeProtobuf
	maxFrame     = 64 << 20

	// The field numbers of runtime.Unknown and of every list type.
	unknownRawField = 2
	listMetaField   = 1
	listItemsField  = 2
)

var (
	protobufMagic = []byte("k8s\x00")
	errProtobuf   = errors.New("the cluster sent malformed protobuf")
)

type protoMessage interface{ Unmarshal([]byte) error }

// eachField visits a message's length-delimited fields in place, so that a list is never decoded whole.
func eachField(message []byte, visit func(protowire.Number, []byte) error) error {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return errProtobuf
		}
		if kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			if err := visit(number, value); err != nil {
				return err
			}
		}
		message = message[size:]
	}
	return nil
}

// unwrap takes a message out of the envelope in which Kubernetes sends it.
func unwrap(data []byte) (item, error) {
	wrapped, ok := bytes.CutPrefix(data, protobufMagic)
	if !ok {
		return item{data: data}, nil
	}
	it := item{protobuf: true}
	err := eachField(wrapped, func(number protowire.Number, value []byte) error {
		if number == unknownRawField {
			it.data = value
		}
		return nil
	})
	return it, err
}

func decodeStatus(body []byte) (metav1.Status, error) {
	var status metav1.Status
	it, err := unwrap(body)
	if err == nil {
		err = it.decode(&status)
	}
	return status, err
}

func readProtobufList(body io.Reader, each func(item) error) (page metav1.ListMeta, err error) {
	buffer := bodyBuffers.Get().(*bytes.Buffer)
	defer bodyBuffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(body); err != nil {
		return page, err
	}
	list, err := unwrap(buffer.Bytes())
	if err != nil {
		return page, err
	}
	err = eachField(list.data, func(number protowire.Number, value []byte) error {
		if number == listMetaField {
			return page.Unmarshal(value)
		}
		if number == listItemsField {
			return each(item{data: value, protobuf: true})
		}
		return nil
	})
	return page, err
}

func protobufEvents(body io.Reader) eventReader {
	stream := bufio.NewReader(body)
	var frame []byte
	var event metav1.WatchEvent
	return func() (watch.EventType, item, error) {
		var size uint32
		if err := binary.Read(stream, binary.BigEndian, &size); err != nil {
			return "", item{}, err
		}
		if size > maxFrame {
			return "", item{}, errProtobuf
		}
		frame = slices.Grow(frame[:0], int(size))[:size]
		if _, err := io.ReadFull(stream, frame); err != nil {
			return "", item{}, err
		}
		if err := event.Unmarshal(frame); err != nil {
			return "", item{}, err
		}
		it, err := unwrap(event.Object.Raw)
		return watch.EventType(event.Type), it, err
	}
}
